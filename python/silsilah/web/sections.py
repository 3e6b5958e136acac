"""Parts of a page that can be absent while the other parts are shown."""

from collections.abc import Callable
from dataclasses import dataclass

from silsilah.errors import SilsilahError
from silsilah.web.background import NotReadyError
from silsilah.web.errors import HTTPError, convert_error


@dataclass(frozen=True)
class Section[Content]:
    """The `content` of a part, or else the task that it waits for or the error that it met."""

    content: Content | None = None
    pending_task: str | None = None
    error: HTTPError | None = None

    @property
    def is_ready(self) -> bool:
        return self.pending_task is None and self.error is None


def build_section[Content](build: Callable[[], Content]) -> Section[Content]:
    try:
        return Section(build())
    except NotReadyError as exception:
        return Section(pending_task=str(exception))
    except (HTTPError, SilsilahError) as exception:
        return Section(error=convert_error(exception))
