"""Everything that goes out. The pages, the commands and the API all call `export_project`."""

from annotation.exporting.formats import FORMATS, Export, export_project
from annotation.exporting.options import ExportOptions

__all__ = ["FORMATS", "Export", "ExportOptions", "export_project"]
