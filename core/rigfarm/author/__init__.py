"""Writing and checking the files that users go on to own: tasks, and rig files.

Nothing is imported here: every run reads a task's certificate and its ledger, and needs none of the rest.
"""
