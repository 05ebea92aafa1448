from tests.language_model.stand_in import server  # noqa: F401
