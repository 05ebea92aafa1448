from tests.settings import *  # noqa: F403

TASKS["associate"] = "tests.tasks.toy.task.Associating"  # noqa: F405
# The product's own tasks keep their records in `annotation`.
INSTALLED_APPS.append("tests.tasks.toy")  # noqa: F405
