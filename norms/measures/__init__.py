"""The measures that stimuli are selected by, as McRae, Cree, Seidenberg and McNorgan (2005) define them. No Django."""

from norms.measures.measures import ConceptMeasures, FeatureMeasures, Measures, PairMeasures, is_taxonomic

__all__ = ["ConceptMeasures", "FeatureMeasures", "Measures", "PairMeasures", "is_taxonomic"]
