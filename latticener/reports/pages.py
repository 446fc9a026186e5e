"""Filling in the pages that show lattices. Every value is escaped unless it is `Markup`."""

from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from latticener.tagging.explanation.glyphs import printable, shortened


def render_page(package: str, template: str, **values: Any) -> str:
    """Render one of `package`'s templates, which may extend the shared `base.html`."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("latticener.reports")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_showable,
    )
    environment.filters |= {
        "shortened": shortened,
        "percent": lambda share: f"{100 * share:.2f}",
        "thousands": "{:,}".format,
    }
    return environment.get_template(template).render(values)


def _showable(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
