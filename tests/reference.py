"""The public data that tests read but the project never holds."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
REFERENCE = Path(os.environ.get("NORMSMITH_REFERENCE_DATA", ROOT.parent / "shared" / "data")).resolve()
MCRAE = REFERENCE / "mcrae" / "CONCS_FEATS_concstats_brm.txt"
MCRAE_ZIP = REFERENCE / "mcrae" / "McRae-BRM-2005.zip"
PAPER_TEST_CONCEPTS = REFERENCE / "mcrae" / "paper_test_concepts.txt"
