"""The Jinja2 environment, its filters, and users' own templates."""

import json
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
import orjson

from genconv import templates
from genconv.errors import UsageError

FOLDER = Path(templates.__file__).parent


class Templates(NamedTuple):
    """Users' overrides are held as text, so that they reach workers that share no disk."""

    overrides: tuple[tuple[str, str], ...] = ()

    @classmethod
    def read(cls, folder: Path | None) -> "Templates":
        if folder is None:
            return cls()
        names = sorted(path.name for path in FOLDER.glob("*.j2"))
        found = tuple(
            (name, (folder / name).read_text("utf-8-sig")) for name in names if (folder / name).is_file()
        )
        if not found:
            raise UsageError(f"{folder} has no template to override. The names are: {', '.join(names)}")
        return cls(found)

    def render(self, template: str, /, **values: Any) -> str:
        try:
            return _template(self, template).render(values)
        except jinja2.TemplateError as error:
            line = f" line {error.lineno}:" if isinstance(error, jinja2.TemplateSyntaxError) else ""
            raise UsageError(f"template {template}:{line} {error.message}") from None


@cache
def _template(chosen: Templates, name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [jinja2.DictLoader(dict(chosen.overrides)), jinja2.FileSystemLoader(FOLDER)]
        ),
        autoescape=name.endswith(".html.j2"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"flatc": flatc, "json": json.dumps, "c_string": c_string, "repr": repr}
    environment.filters |= {"comment": comment, "markdown": markdown}
    return environment.get_template(name)


def compact(values: Any) -> str:
    """Numbers, in a list or an array, as JSON without spaces."""
    return orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def flatc(value: Any, indent: int) -> str:
    """A value as flatc prints it when its key is indented this far."""
    parts: list[str] = []  # joined once, or each level would copy the weights
    _flatc(value, indent, parts)
    return "".join(parts)


def _flatc(value: Any, indent: int, parts: list[str]) -> None:
    kind, outer, inner = type(value), " " * indent, " " * (indent + 2)
    if kind is dict:
        lead = "{\n"
        for key, item in value.items():
            if type(item) in (dict, list, bytes):
                parts.append(f"{lead}{inner}{key}: ")
                _flatc(item, indent + 2, parts)
            else:
                parts.append(_field(lead, key, item, indent + 2))
            lead = ",\n"
        parts.append(f"\n{outer}}}" if value else f"{{\n{outer}}}")
    elif kind in (str, int, bool):
        parts.append(json.dumps(value))
    elif not value:
        parts.append(f"[\n\n{outer}]")
    elif kind is bytes:
        parts.append(_one_to_a_line(value, indent))
    else:
        for i, item in enumerate(value):
            parts.append(f",\n{inner}" if i else f"[\n{inner}")
            _flatc(item, indent + 2, parts)
        parts.append(f"\n{outer}]")


def _one_to_a_line(data: bytes, indent: int) -> str:
    """orjson lays numbers out as flatc does, and indents them by two spaces for each array around them."""
    depth = indent // 2
    nested = np.frombuffer(data, np.uint8).reshape((1,) * depth + (-1,))
    text = orjson.dumps(nested, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_INDENT_2)
    return str(memoryview(text)[depth * (depth + 3) : len(text) - depth * (depth + 1)], "ascii")


@lru_cache(maxsize=4096, typed=True)
def _field(lead: str, key: str, value: Any, indent: int) -> str:
    """Most lines are the same in every test."""
    return f"{lead}{' ' * indent}{key}: {flatc(value, indent)}"


def c_string(text: str) -> str:
    """A C string literal in which nothing can end the string, start a comment or form a trigraph."""
    plain = (
        chr(b) if (chr(b).isalnum() and b < 128) or chr(b) in "_-. " else f"\\{b:03o}"
        for b in text.encode(errors="replace")
    )
    return f'"{"".join(plain)}"'


def comment(text: str) -> str:
    """One line that cannot end a Python comment, nor pass for an encoding declaration."""
    return re.sub(r"(?<=coding)(?=[:=])", " ", "".join(c if c.isprintable() else " " for c in text))


def markdown(text: str) -> str:
    """One line in which no character is markup."""
    return re.sub(r"[^\w ,.:;()=/-]|(?<!\w)_|_(?!\w)", lambda m: f"&#{ord(m[0])};", comment(text))
