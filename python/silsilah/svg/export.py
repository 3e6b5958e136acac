"""Saving a figure: SVG unchanged, and PNG or PDF with the `image` extra."""

from importlib.util import find_spec
from pathlib import Path

from silsilah.errors import ParameterError, StorageError
from silsilah.storage.atomic import FilePath, atomic_path
from silsilah.tables.files import choose_format

_FORMATS = {name: name for name in ("svg", "png", "pdf")}
_PNG_SCALE = 2


def check_figure_path(path: FilePath) -> str:
    """Return the format that `path` names, or raise an error if a figure cannot be saved there."""
    format = choose_format(path, None, _FORMATS)
    _require_converter(format)
    if not (directory := Path(path).expanduser().parent).is_dir():
        raise StorageError(
            f"the directory {directory} does not exist. Create it.", location=str(path)
        )
    return format


def render_figure(figure: str, format: str) -> bytes:
    """Convert an SVG `figure` to `format`: "svg", "png" or "pdf"."""
    if format == "svg":
        return figure.encode()
    _require_converter(format)
    import vl_convert

    if format == "png":
        return vl_convert.svg_to_png(figure, _PNG_SCALE)
    return vl_convert.svg_to_pdf(figure)


def save_figure(figure: str, path: FilePath) -> None:
    """Write an SVG `figure` to a .svg, .png or .pdf file, completely or not at all."""
    content = render_figure(figure, check_figure_path(path))
    with atomic_path(path) as temporary:
        temporary.write_bytes(content)


def _require_converter(format: str) -> None:
    if format != "svg" and find_spec("vl_convert") is None:
        raise ParameterError(
            f'saving a {format.upper()} needs an extra: pip install ".[image]" in a clone. '
            "SVG needs no extra.",
            value=format,
        )
