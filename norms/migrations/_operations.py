"""Operations that the migrations share. Django's loader passes over a name with an underscore."""

from django.db.migrations import RunPython
from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState
from django.db.migrations.utils import resolve_relation


class ChangeRows(RunPython):
    """Runs a data step, and then its deferred checks: PostgreSQL alters and indexes no table while any is pending."""

    def database_forwards(self, app_label, schema_editor, from_state, to_state):
        super().database_forwards(app_label, schema_editor, from_state, to_state)
        if schema_editor.connection.vendor == "postgresql":
            schema_editor.connection.check_constraints()


class _Batch(Operation):
    """Saves time. After each operation, Django renders every model that is related to the changed one, which is all."""

    reversible = False

    def __init__(self, operations):
        self.operations = operations

    def state_forwards(self, app_label, state):
        vars(state).pop("apps", None)  # a cached property, which is rendered anew when it is next read
        for operation in self.operations:
            operation.state_forwards(app_label, state)

    def describe(self):
        return "; ".join(operation.describe() for operation in self.operations)


class CreateModels(_Batch):
    """Runs several `CreateModel`s, and renders the models once."""

    def database_forwards(self, app_label, schema_editor, from_state, to_state):
        for operation in self.operations:
            operation.database_forwards(app_label, schema_editor, from_state, to_state)


class ChangeModels(_Batch):
    """Runs operations that each touch one table, and renders only that model and those that it refers to."""

    def database_forwards(self, app_label, schema_editor, from_state, to_state):
        state = ProjectState({key: model.clone() for key, model in from_state.models.items()})
        for operation in self.operations:
            key = app_label, getattr(operation, "model_name", getattr(operation, "name", "")).lower()
            before = _needed_by(key, state)
            operation.state_forwards(app_label, state)
            operation.database_forwards(app_label, schema_editor, before, _needed_by(key, state))


def _needed_by(first, state):
    needed, waiting = {}, [first]
    while waiting:
        if (key := waiting.pop()) in state.models and key not in needed:
            needed[key] = model = state.models[key].clone()
            targets = [field.remote_field.model for field in model.fields.values() if field.remote_field]
            waiting += [resolve_relation(name, *key) for name in (*targets, *model.bases) if isinstance(name, str)]
    return ProjectState(needed)
