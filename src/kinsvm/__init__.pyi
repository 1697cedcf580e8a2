from . import bounds as bounds
from .common.errors import InputError as InputError
from .common.errors import InputWarning as InputWarning
from .common.progress import show_progress as show_progress
from .common.task import Task as Task
from .evaluation.certificate import Certificate as Certificate
from .evaluation.certify import certify as certify
from .evaluation.evaluate import evaluate as evaluate
from .evaluation.guarantee.fit import fit_certified as fit_certified
from .evaluation.shortlist import predict_confident as predict_confident
from .evaluation.shortlist import top_rows as top_rows
from .evaluation.shortlist import uncertain_rows as uncertain_rows
from .features.indexed import IndexedFeatures as IndexedFeatures
from .features.molecules import MoleculeFeatures as MoleculeFeatures
from .features.table import TableFeatures as TableFeatures
from .features.text import TextFeatures as TextFeatures
from .linear.svm import LinearSVM as LinearSVM
from .linear.svm import LinearSVMCV as LinearSVMCV
from .prediction.files import predict_file as predict_file
from .readers.dataset import Dataset as Dataset
from .readers.dataset import read as read
from .report.write import write_report as write_report
from .storage.archive import load as load
from .storage.archive import save as save
from .transfer.multitask import MultiTaskSVM as MultiTaskSVM

__version__: str
