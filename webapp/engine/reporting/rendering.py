"""Jinja2, set up to escape everything. The engine cannot use Django's templates."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


ENVIRONMENT = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
ENVIRONMENT.filters["percent"] = percent


def render(template: str, **context: object) -> Markup:
    return Markup(ENVIRONMENT.get_template(template).render(context))
