"""Meta-analysis of validation studies: the c-index, sensitivity and specificity, subgroups and risk of bias."""

from hsystem.risk.pooling.bivariate import TwoByTwo, bivariate
from hsystem.risk.pooling.effects import combine
from hsystem.risk.pooling.reading import read_studies, studies_of
from hsystem.risk.pooling.review import Review, pool
from hsystem.risk.pooling.study import ValidationStudy

__all__ = ["Review", "TwoByTwo", "ValidationStudy", "bivariate", "combine", "pool", "read_studies", "studies_of"]
