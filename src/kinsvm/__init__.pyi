from . import bounds as bounds
from .common.errors import InputError as InputError
from .common.errors import InputWarning as InputWarning
from .common.progress import show_progress as show_progress
from .common.task import Task as Task
from .features.molecules import MoleculeFeatures as MoleculeFeatures
from .features.text import TextFeatures as TextFeatures
from .report.write import write_report as write_report
from .transfer.multitask import MultiTaskSVM as MultiTaskSVM

__version__: str
from .linear.svm import LinearSVM as LinearSVM
from .linear.svm import LinearSVMCV as LinearSVMCV
