"""Operations that the squashed migrations share. Django's loader passes over a name with an underscore."""

from django.db.migrations.operations.base import Operation


class CreateModels(Operation):
    """Runs several `CreateModel`s, rendering the models once. One by one, each renders all those before it again."""

    reversible = False

    def __init__(self, operations):
        self.operations = operations

    def state_forwards(self, app_label, state):
        vars(state).pop("apps", None)  # a cached property, which is rendered anew when it is next read
        for operation in self.operations:
            operation.state_forwards(app_label, state)

    def database_forwards(self, app_label, schema_editor, from_state, to_state):
        for operation in self.operations:
            operation.database_forwards(app_label, schema_editor, from_state, to_state)

    def describe(self):
        return f"Create {len(self.operations)} models"
