"""Reduces a folder of swift-api-digester's dumps, in place, to what another package can use.

The digester counts `package` declarations as API. It does not compare re-exports, so those of each
module are listed in MODULE.exports.
"""

import json
import pathlib
import sys


def types_in(node):
    if node["kind"] == "TypeDecl":
        yield node
    for child in node.get("children", []):
        yield from types_in(child)


def home(node):
    """The module of the library that declares a type or a protocol, or None."""
    return next((name for name in modules if node["usr"].startswith(f"s:{len(name)}{name}")), None)


def is_added(conformance, extended, module):
    """An extension's entry lists every conformance of its type, whichever module declared it."""
    homes = {home(extended), home(conformance)} - {None}
    return bool(homes) and not any(
        (other, extended["usr"], conformance["usr"]) in listed for other in homes - {module}
    )


def is_public(node):
    if node["kind"] == "Import":
        return "Exported" in node.get("declAttributes", [])
    if node["kind"] == "TypeDecl" and node.get("isExternal"):
        if not node.get("children") and not node.get("conformances"):
            return False
    # A use of a type stays, so that no signature loses a parameter.
    return node["kind"] == "TypeNominal" or not (node.get("isInternal") or node.get("usr") in hidden)


def prune(node, module):
    if node.get("isExternal") and "conformances" in node:
        node["conformances"] = [one for one in node["conformances"] if is_added(one, node, module)]
    for key in ("children", "accessors", "conformances"):
        if key in node:
            for child in node[key]:
                prune(child, module)
            node[key] = [child for child in node[key] if is_public(child)]


dumps = {path: json.loads(path.read_bytes()) for path in pathlib.Path(sys.argv[1]).glob("*.json")}
modules = [path.stem for path in dumps]
types = [(path.stem, node) for path, dump in dumps.items() for node in types_in(dump["ABIRoot"])]
hidden = {node["usr"] for _, node in types if node.get("isInternal")}
listed = {
    (module, node["usr"], conformance["usr"])
    for module, node in types
    for conformance in node.get("conformances", [])
}
for path, dump in dumps.items():
    prune(dump["ABIRoot"], path.stem)
    nodes = dump["ABIRoot"].get("children", [])
    exports = sorted(node["name"] for node in nodes if node["kind"] == "Import")
    path.with_suffix(".exports").write_text("".join(f"{name}\n" for name in exports))
    if len(exports) == len(nodes):
        sys.exit(f"Found no public declarations in {path.stem}.")
    path.write_text(json.dumps(dump, ensure_ascii=False), encoding="utf-8")
