"""The only classes that a file can hold. A name, once released, stays in this list."""

from importlib import import_module

_MODULES = {
    "Candidates": "kinsvm.transfer.candidates",
    "CategoryFeatures": "kinsvm.features.categories",
    "Certificate": "kinsvm.evaluation.certificate",
    "CertifiedClassifier": "kinsvm.evaluation.guarantee.fit",
    "ClassBound": "kinsvm.evaluation.certificate",
    "ColdStart": "kinsvm.transfer.cold_start",
    "IndexedFeatures": "kinsvm.features.indexed",
    "LinearSVM": "kinsvm.linear.svm",
    "LinearSVMCV": "kinsvm.linear.svm",
    "MoleculeFeatures": "kinsvm.features.molecules",
    "MomentSVM": "kinsvm.transfer.moment_svm",
    "MultiTaskSVM": "kinsvm.transfer.multitask",
    "Prior": "kinsvm.transfer.prior",
    "Rehearsal": "kinsvm.transfer.rehearsal",
    "RigorousSVM": "kinsvm.rigorous.svm",
    "RigorousSelector": "kinsvm.rigorous.selector",
    "TableFeatures": "kinsvm.features.table",
    "TextFeatures": "kinsvm.features.text",
    "TransferSVM": "kinsvm.transfer.transfer_svm",
    "Usage": "kinsvm.transfer.knowledge",
}


def class_named(name: str) -> type | None:
    return getattr(import_module(_MODULES[name]), name) if name in _MODULES else None


def is_listed(cls: type) -> bool:
    return class_named(cls.__name__) is cls
