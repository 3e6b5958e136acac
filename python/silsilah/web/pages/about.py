"""What the figures mean, and where the data comes from."""

from starlette.responses import Response

from silsilah.hadith import sources
from silsilah.web.context import RequestContext


def show_about(context: RequestContext) -> Response:
    data_sources = {
        (source.contents, source.terms): source for source in sources.get_manifest().sources
    }
    return context.build_response("about.html", data_sources=data_sources.values())
