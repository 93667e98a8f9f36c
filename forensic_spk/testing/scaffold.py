"""Writing a new plugin package from the templates in `fspk_templates/plugin`."""

import re
from importlib.resources import files
from pathlib import Path
from string import Template

from forensic_spk.errors import PluginError
from forensic_spk.storage.files import require_new


def write_plugin(name: str, role: str = "extractor", folder: Path | None = None) -> Path:
    name = name.lower().removeprefix("fspk-")
    if not re.fullmatch(r"[a-z]([a-z0-9]|[-_](?=[a-z0-9])){0,40}", name):
        raise PluginError(
            "A plugin's name starts with a letter, then has letters, digits and dashes."
        )
    require_new(folder := folder or Path(f"fspk-{name}"))
    module = f"fspk_{name.replace('-', '_')}"
    kind = "".join(re.split("[-_]", name.title())) + role.title()
    values = {"name": name, "module": module, "kind": kind, "role": role}
    for template, target in {
        "pyproject.toml": "pyproject.toml",
        "hooks.py": f"{module}/__init__.py",
        f"{role}.py": f"{module}/{role}.py",
        "test.py": f"tests/test_{module}.py",
    }.items():
        text = (files("fspk_templates") / "plugin" / f"{template}.in").read_text("utf-8")
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        (folder / target).write_text(Template(text).substitute(values), "utf-8")
    return folder
