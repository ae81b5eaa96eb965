"""Checking requests against GitHub's published schemas. Where they are not installed, nothing is checked."""

import functools
import json
import re

import graphql
from openapi_schema_validator import OAS30Validator, oas30_format_checker

from tests.support.needs import TOOLS

OPENAPI = "@octokit/openapi/generated/api.github.com.json"
GRAPHQL = "@octokit/graphql-schema/schema.graphql"
API_VERSIONS = ("2022-11-28", "2026-03-10")
DESCRIPTIONS = re.compile(r'""".*?"""', re.DOTALL)


@functools.cache
def published_openapi():
    file = TOOLS / "node_modules" / OPENAPI
    return json.loads(file.read_bytes()) if file.exists() else None


@functools.cache
def published_graphql_schema():
    file = TOOLS / "node_modules" / GRAPHQL
    if not file.exists():
        return None
    return graphql.build_schema(DESCRIPTIONS.sub("", file.read_text()), assume_valid=True, no_location=True)


def header_violations(headers):
    if not headers.get("User-Agent"):
        yield "no User-Agent"
    if headers.get("X-GitHub-Api-Version") not in API_VERSIONS:
        yield "no known X-GitHub-Api-Version"


def rest_violations(method, template, query, body):
    """`template` is the path as the schema spells it."""
    if published_openapi() is None:
        return
    operation = published_openapi()["paths"].get(template, {}).get(method.lower())
    if operation is None:
        yield "no such operation"
        return
    yield from _query_violations(operation, query)
    yield from _body_violations(operation.get("requestBody"), body)


def schema_violations(schema, value):
    complete = {**schema, "components": published_openapi()["components"]}
    validator = OAS30Validator(complete, format_checker=oas30_format_checker)
    return [f"{error.json_path}: {error.message}" for error in validator.iter_errors(value)]


def _query_violations(operation, query):
    parameters = map(_resolved, operation.get("parameters", ()))
    known = {each["name"]: _resolved(each["schema"]) for each in parameters if each["in"] == "query"}
    for name, text in query.items():
        if name not in known:
            yield f"unknown query parameter {name!r}"
        else:
            is_number = known[name].get("type") == "integer" and text.isdecimal()
            for violation in schema_violations(known[name], int(text) if is_number else text):
                yield f"query parameter {name!r} {violation}"


def _body_violations(expected, body):
    if not body:
        if expected and expected.get("required"):
            yield "no body"
    elif expected is None:
        yield "a body where none is taken"
    else:
        yield from schema_violations(_closed(expected["content"]["application/json"]["schema"]), json.loads(body))


def _closed(schema):
    """The same schema, refusing keys that it does not name. GitHub would silently ignore a misspelt one."""
    schema = dict(_resolved(schema))
    if "properties" in schema:
        schema["properties"] = {name: _closed(each) for name, each in schema["properties"].items()}
        schema.setdefault("additionalProperties", False)
    if "items" in schema:
        schema["items"] = _closed(schema["items"])
    for choice in {"oneOf", "anyOf"} & schema.keys():
        schema[choice] = list(map(_closed, schema[choice]))
    return schema


def _resolved(node):
    if "$ref" not in node:
        return node
    return functools.reduce(dict.get, node["$ref"].removeprefix("#/").split("/"), published_openapi())
