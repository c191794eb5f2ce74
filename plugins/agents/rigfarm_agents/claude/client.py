"""One reply, streamed, and tried again while the trouble may pass.

The SDK's own retries are off. They end when a stream begins, and do not say what the failed tries used.
"""

import logging
import random
from dataclasses import dataclass, field
from time import sleep
from typing import TYPE_CHECKING, Any

from rigfarm.errors import InputError
from rigfarm.model import Conversation, Price, Reply, Unanswered, Usage
from rigfarm_agents.claude.draft import Draft
from rigfarm_agents.claude.request import body_of
from rigfarm_agents.claude.settings import KEY, Settings

if TYPE_CHECKING:
    from anthropic import Anthropic, APIStatusError

log = logging.getLogger(__name__)

FIRST_PAUSE, LONGEST_PAUSE, LONGEST_ASKED_PAUSE = 1.0, 60.0, 600.0
PASSING_ERRORS = ("overloaded_error", "rate_limit_error", "api_error", "timeout_error")
REFUSALS = {
    401: f"{KEY} was refused. Set another, or give --agent files",
    403: f"{KEY} does not permit this. Set another, or give --agent files",
    404: "the service knows no such model or address. Give another, as in --agent claude:model=NAME",
}


@dataclass(frozen=True)
class _Setback:
    why: str
    passing: bool = True
    pause: float = 0.0
    """Seconds for which the service asked to be left alone."""
    silent: bool = False
    """Whether the service may have worked on without a word."""


@dataclass(frozen=True)
class Client:
    """A `Respondent`. No error of the SDK leaves it, since those hold the request and so the key."""

    agent: str
    settings: Settings
    key: str = field(repr=False)

    @property
    def price(self) -> Price | None:
        """As the settings give it."""
        return self.settings.price

    def reply(self, conversation: Conversation) -> Reply:
        """Raises `Unanswered` when the retries are spent or cannot help, and `InputError` for a bad key or model."""
        body = body_of(conversation, self.settings, self.agent)
        lost: list[Usage] = []
        with self._sdk() as sdk:
            for tries in range(1, self.settings.retries + 2):
                draft = Draft()
                setback = self._stream(sdk, body, draft)
                if setback is None:
                    reply = draft.reply(conversation.tools, self.agent)
                    dollars = self.price.of(sum(lost, reply.usage)) if self.price else None
                    return reply.but(lost=lost, dollars=dollars, detail=self._hidden(reply.detail))
                if draft.begun or setback.silent:
                    lost.append(draft.usage)
                if not setback.passing or setback.pause > LONGEST_ASKED_PAUSE or tries > self.settings.retries:
                    break
                # Workers that were turned away together should not come back together.
                backoff = min(FIRST_PAUSE * 2 ** (tries - 1), LONGEST_PAUSE) * random.uniform(0.75, 1)
                pause = max(backoff, setback.pause)
                log.warning("Claude: %s. Trying again in %.0f s.", setback.why, pause)
                sleep(pause)
        assert setback
        raise Unanswered(f"Claude gave no reply in {tries} {'try' if tries == 1 else 'tries'}: {setback.why}.", lost)

    def _sdk(self) -> "Anthropic":
        from anthropic import Anthropic

        settings = self.settings
        return Anthropic(api_key=self.key, base_url=settings.base_url, timeout=settings.timeout, max_retries=0)

    def _stream(self, sdk: "Anthropic", body: dict[str, Any], draft: Draft) -> _Setback | None:
        from anthropic import APIConnectionError, APIStatusError, APITimeoutError

        try:
            with sdk.messages.create(**body, stream=True) as events:
                for event in events:
                    draft.add(event.to_dict(warnings=False))
                    if draft.whole:
                        return None
        except APIStatusError as error:
            status, setback = error.status_code, self._turned_away(error)
        except APITimeoutError:
            return _Setback(f"nothing came for {self.settings.timeout:g} s", silent=True)
        except APIConnectionError as error:
            return _Setback(self._hidden(f"the connection failed ({error.__cause__ or error})"))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return _Setback(self._hidden(f"the stream cannot be read ({type(error).__name__}: {error})"))
        else:
            return _Setback("the stream ended before the reply did")
        if status in REFUSALS:
            raise InputError(f"--agent claude: {REFUSALS[status]}. ({setback.why})")
        return setback

    def _turned_away(self, error: "APIStatusError") -> _Setback:
        status, headers = error.status_code, error.response.headers
        said = f"{error.type or 'error'}: {error.api_message or error.message}"
        # An error in mid-stream comes under the stream's own status.
        if status == 200:
            return _Setback(self._hidden(said), passing=error.type is None or error.type in PASSING_ERRORS)
        advice = {"true": True, "false": False}.get(headers.get("x-should-retry", ""))
        asked = headers.get("retry-after", "")
        pause = float(asked) if asked.replace(".", "", 1).isdecimal() else 0.0
        return _Setback(
            self._hidden(f"status {status}, {said}") + (f", with a wait of {pause:g} s" if pause else ""),
            passing=status in (408, 409, 429) or status >= 500 if advice is None else advice,
            pause=pause,
        )

    def _hidden(self, text: str) -> str:
        """Another's words, without the key, which a proxy may quote."""
        return " ".join(text.replace(self.key, f"<{KEY}>").split())[:500].rstrip(".")
