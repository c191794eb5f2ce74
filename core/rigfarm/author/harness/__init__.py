"""One loop over any agent, with a journal that survives a kill and a ledger of what it cost."""
