from . import assessment as assessment
from . import datasets as datasets
from . import plots as plots
from . import populations as populations
from . import textbook as textbook
from .additive import AdditiveClassifier as AdditiveClassifier
from .additive import AdditiveRegressor as AdditiveRegressor
from .assessment import bias_variance as bias_variance
from .assessment import compare as compare
from .assessment import flexibility_curve as flexibility_curve
from .assessment import learning_curve as learning_curve
from .generative import LDA as LDA
from .generative import QDA as QDA
from .generative import NaiveBayes as NaiveBayes
from .linear import LeastSquares as LeastSquares
from .linear import LogisticRegression as LogisticRegression
from .linear import ModelSummary as ModelSummary
from .linear import anova as anova
from .loess import Loess as Loess
from .neighbors import KNNClassifier as KNNClassifier
from .neighbors import KNNRegressor as KNNRegressor
from .preprocessing import with_preprocessing as with_preprocessing
from .splines import SmoothingSpline as SmoothingSpline
from .splines import ThinPlateSpline as ThinPlateSpline

__version__: str
