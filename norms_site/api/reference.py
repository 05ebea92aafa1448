"""The OpenAPI document, laid out for reading. Swagger's own page would need a looser content security policy."""

from collections import defaultdict
from typing import Any, NamedTuple

Node = dict[str, Any]


class Field(NamedTuple):
    name: str
    kind: str
    required: bool
    description: str


class Operation(NamedTuple):
    method: str
    path: str
    summary: str
    description: str
    parameters: list[Field]
    body: list[Field]
    status: int
    reply: list[Field]


class Reference:
    def __init__(self, document: Node) -> None:
        self._schemas = document["components"]["schemas"]
        groups = defaultdict(list)
        for path, operations in document["paths"].items():
            for method, operation in operations.items():
                groups[operation["tags"][0]].append(self._operation(method, path, operation))
        self.groups = list(groups.items())

    def _operation(self, method: str, path: str, node: Node) -> Operation:
        queries = (one for one in node["parameters"] if one["in"] == "query")
        parameters = [self._field(one["name"], one["schema"], one["required"]) for one in queries]
        status, reply = next(iter(node["responses"].items()))
        texts = node["summary"].capitalize(), node.get("description", "")
        body = self._content(node.get("requestBody", {}))
        return Operation(method.upper(), path, *texts, parameters, body, status, self._content(reply))

    def _content(self, node: Node) -> list[Field]:
        return [field for content in node.get("content", {}).values() for field in self._fields(content["schema"])]

    def _fields(self, node: Node, prefix: str = "") -> list[Field]:
        """List a schema's fields. Nested fields follow their parent, as `words[].sense`."""
        node = self._resolved(node)
        if "items" in node:
            return self._fields(node["items"], f"{prefix}[]")
        if isinstance(node.get("additionalProperties"), dict):
            return self._fields(node["additionalProperties"], f"{prefix}.*")
        fields = []
        for name, child in node.get("properties", {}).items():
            path = f"{prefix}.{name}".removeprefix(".")
            fields += [self._field(path, child, name in node.get("required", [])), *self._fields(child, path)]
        return fields

    def _field(self, name: str, node: Node, required: bool) -> Field:
        resolved = self._resolved(node)
        kind = " | ".join(map(str, resolved.get("enum", []))) or resolved.get("format") or resolved.get("type", "")
        if "maximum" in resolved:
            kind += f", {resolved['minimum']:,} to {resolved['maximum']:,}"
        if node.get("default") not in (None, ""):
            kind += f", default {str(node['default']).lower()}"
        return Field(name, kind, required, node.get("description", ""))

    def _resolved(self, node: Node) -> Node:
        node = node.get("anyOf", [node])[0]  # the other choice is always null
        return self._schemas[node["$ref"].rpartition("/")[2]] if "$ref" in node else node
