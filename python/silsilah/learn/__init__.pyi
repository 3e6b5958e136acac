from .charts import class_chart as class_chart
from .charts import roc_chart as roc_chart
from .estimators import C45Classifier as C45Classifier
from .estimators import NaiveBayes as NaiveBayes
from .estimators import rank_attributes as rank_attributes
from .metrics import Assessment as Assessment
from .metrics import assess as assess
