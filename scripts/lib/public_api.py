"""Usage: public_api.py OLD NEW IMPORT...

OLD and NEW are folders of swift-api-digester's dumps, one for each module. For each supported IMPORT,
this writes IMPORT.api in both: a dump of what a program that imports it can use.

The digester counts `package` declarations as API, does not follow re-exports, and takes a declaration
in another module, or with one more defaulted parameter, for a different one. So the modules behind an
import become one here, and each declaration is known by its signature without the modules' names.
"""

import copy
import json
import pathlib
import re
import subprocess
import sys

LISTS = ("children", "accessors", "conformances")


def walk(node):
    yield node
    for key in LISTS:
        for child in node.get(key, []):
            yield from walk(child)


def read(folder):
    """The root of each module, with no trace of which of the library's modules holds what."""
    roots = {path.stem: json.loads(path.read_bytes())["ABIRoot"] for path in folder.glob("*.json")}
    nodes = [node for root in roots.values() for node in walk(root)]
    ours = re.compile(rf"\(extension in \w+\):|\b(?:{'|'.join(roots)})\.")
    symbols = sorted({node["usr"] for node in nodes if node.get("usr", "").startswith("s:")})
    demangled = subprocess.run(
        ["swift", "demangle", "--compact"],
        input="".join(f"$s{symbol[2:]}\n" for symbol in symbols),
        capture_output=True, encoding="utf-8", check=True,
    ).stdout.splitlines()
    signatures = dict(zip(symbols, demangled))
    for node in nodes:
        node.pop("mangledName", None)
        if "moduleName" in node:
            node["moduleName"] = "Errand"
        for key, value in node.items():
            if isinstance(value, str):
                node[key] = ours.sub("", signatures.get(value, value))
            elif key == "superclassNames":
                node[key] = [ours.sub("", name) for name in value]
    hidden = {node["usr"] for node in nodes if node["kind"] == "TypeDecl" and node.get("isInternal")}
    for node in nodes:
        for key in LISTS:
            if key in node:
                node[key] = [child for child in node[key] if is_public(child, hidden)]
    return roots


def is_public(node, hidden):
    if node["kind"] == "Import":
        return "Exported" in node.get("declAttributes", [])
    # A use of a type stays, so that no signature loses a parameter.
    return node["kind"] == "TypeNominal" or not (node.get("isInternal") or node.get("usr") in hidden)


def visible(module, roots):
    """The module, and those that it re-exports."""
    names = {module}
    for node in roots[module].get("children", []):
        if node["kind"] == "Import" and node["name"] in roots:
            names |= visible(node["name"], roots)
    return names


def merged(nodes):
    """The declarations, with each extension folded into its type, which may be a nested one."""
    result = [node for node in nodes if not node.get("isExternal") or node["kind"] != "TypeDecl"]
    types = {one["usr"]: one for node in result for one in walk(node) if one["kind"] == "TypeDecl"}
    for node in nodes:
        if not node.get("isExternal") or node["kind"] != "TypeDecl":
            continue
        whole = types.get(node["usr"])
        if whole:
            whole["children"] = whole.get("children", []) + node.get("children", [])
            conformances = whole.get("conformances", []) + node.get("conformances", [])
            whole["conformances"] = list({one["usr"]: one for one in conformances}.values())
        # An extension with only `package` members is no API.
        elif node.get("children"):
            types[node["usr"]] = node
            result.append(node)
    return result


def api(module, roots):
    nodes = [
        node
        for name in sorted(visible(module, roots))
        for node in copy.deepcopy(roots[name].get("children", []))
        if node["kind"] != "Import"
    ]
    if not nodes:
        sys.exit(f"Found no public declarations in {module}.")
    return {"kind": "Root", "name": "Errand", "printedName": "Errand", "children": merged(nodes),
            "json_format_version": roots[module]["json_format_version"]}


def parameters(function):
    labels = function["printedName"].partition("(")[2].rstrip(")").split(":")[:-1]
    return list(zip(labels, function["children"][1:]))


def is_async(function):
    inside = sum(part["printedName"].count(" async") for part in function["children"])
    return function["usr"].count(" async") > inside


def without_new_defaults(function, old):
    """The types of `function`'s result and parameters, less those that `old`'s callers may omit."""
    wanted, kept = parameters(old), function["children"][:1]
    for label, kind in parameters(function):
        if wanted and (label, kind["printedName"]) == (wanted[0][0], wanted[0][1]["printedName"]):
            wanted.pop(0)
            kept.append(kind)
        elif not kind.get("hasDefaultArg"):
            return None
    return None if wanted else kept


def allow_new_defaults(old_parent, new_parent):
    members = new_parent.get("children", [])
    by_signature = {node.get("usr"): node for node in members}
    for old in old_parent.get("children", []):
        new = by_signature.get(old.get("usr"))
        if new and old["kind"] == "TypeDecl":
            allow_new_defaults(old, new)
        if new or old["kind"] not in ("Function", "Constructor", "Subscript"):
            continue
        for other in list(members):
            if any(other.get(key) != old.get(key) for key in ("kind", "name", "static")):
                continue
            # A conforming type has to spell out each parameter of a requirement.
            if old.get("protocolReq") or is_async(other) != is_async(old):
                continue
            if kept := without_new_defaults(other, old):
                members.append(
                    {**other, "children": kept, "usr": old["usr"], "printedName": old["printedName"]})
                break


folders = [pathlib.Path(name) for name in sys.argv[1:3]]
versions = [read(folder) for folder in folders]
for module in sys.argv[3:]:
    pair = [api(module, roots) for roots in versions]
    allow_new_defaults(*pair)
    for folder, root in zip(folders, pair):
        (folder / f"{module}.api").write_text(
            json.dumps({"ABIRoot": root}, ensure_ascii=False), encoding="utf-8")
