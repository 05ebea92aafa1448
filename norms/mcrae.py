"""McRae's norms, which Normsmith may fetch from their publisher but not pass on."""

import hashlib
import os
import urllib.request
from dataclasses import replace
from http.client import HTTPException

from norms.downloads import download_timeout
from norms.errors import UserError
from norms.models import Source
from norms.sources import Provenance

PROJECT_NAME = "McRae"
FILE_NAME = "McRae-BRM-2005.zip"
URL = f"https://static-content.springer.com/esm/art%3A10.3758%2FBF03192726/MediaObjects/{FILE_NAME}"
SIZE = 483_471
SHA256 = "eb36b4c88f85141a226879ef2fdddc8075b9d35705fd27344c3a414eb56430a3"
_TABLE_SHA256 = "fe796831232b164635c258095749320665c18c40186778e8d8baf4b0c4cdba23"  # of the one file in it that is read
CITATION = (
    "McRae, K., Cree, G. S., Seidenberg, M. S., & McNorgan, C. (2005). Semantic feature production norms for a large "
    "set of living and nonliving things. Behavior Research Methods, 37(4), 547–559. https://doi.org/10.3758/BF03192726"
)
MATERIALS_CITATION = (
    f"McRae, K., Cree, G. S., Seidenberg, M. S., & McNorgan, C. (2005). {FILE_NAME} [Data set]. Retrieved from {URL}"
)
TERMS = (
    "The authors keep all rights. Researchers and educators may use the norms for non-commercial purposes, and must "
    "cite both the article and the downloaded materials in any publication or presentation that uses them."
)
_DOI = "10.3758/bf03192726"


def download() -> bytes:
    """The publisher's archive, or a mirror's if NORMSMITH_MCRAE_URL names one."""
    request = urllib.request.Request(os.environ.get("NORMSMITH_MCRAE_URL") or URL, headers={"User-Agent": "Normsmith"})
    way_out = f"download {URL} in a browser, and import that file."
    try:
        with urllib.request.urlopen(request, timeout=download_timeout()) as response:
            data = response.read(SIZE + 1)
    except (OSError, HTTPException) as error:
        raise UserError(f"McRae’s norms could not be fetched ({getattr(error, 'reason', error)}): {way_out}") from None
    if hashlib.sha256(data).hexdigest() != SHA256:
        raise UserError(f"The download does not have the checksum of McRae’s norms, so it was not used: {way_out}")
    return data


def credited(provenance: Provenance) -> Provenance:
    """Add McRae's citation and terms if the file is theirs. The terms grant no right to pass the rows on."""
    if not is_theirs(provenance):
        return provenance
    citation, terms = provenance.citation or CITATION, provenance.terms or TERMS
    return replace(provenance, citation=citation, terms=terms, shareable=bool(provenance.shareable))


def is_theirs(file: Source | Provenance) -> bool:
    """Recognise the norms by their checksum or, in a file that was saved again, by the DOI in its citation."""
    return file.sha256 in (SHA256, _TABLE_SHA256) or _DOI in file.citation.lower()
