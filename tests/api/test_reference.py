import pytest
from django.core.exceptions import ImproperlyConfigured
from ninja import Schema

from annotation.models import SpellingFlag
from modelling.models import SuggestionSource
from norms_site.api.app import Api, api
from norms_site.api.reference import Reference


def test_the_page_gives_each_field_its_own_choices():
    operations = [one for _, group in Reference(api.get_openapi_schema(path_prefix="/")).groups for one in group]
    kinds = {(one.path.rpartition("/")[2], field.name): field.kind for one in operations for field in one.reply}
    assert kinds["words", "check_spelling[].kind"] == " | ".join(SpellingFlag.Kind.values)
    assert kinds["suggestion-sources", "items[].kind"] == " | ".join(SuggestionSource.Kind.values)


def test_two_types_of_one_name_cannot_be_documented():
    class Flag(Schema):
        kind: SpellingFlag.Kind

    class Source(Schema):
        kind: SuggestionSource.Kind

    clashing = Api(urls_namespace="clashing")
    clashing.get("/flag", response=Flag, operation_id="flag")(lambda request: None)
    clashing.get("/source", response=Source, operation_id="source")(lambda request: None)
    with pytest.raises(ImproperlyConfigured, match="two types called Kind"):
        clashing.get_openapi_schema(path_prefix="/")
