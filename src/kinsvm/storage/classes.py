"""The only classes that a file can hold. A name, once released, stays in this list."""

from importlib import import_module

_MODULES = {
    "CategoryFeatures": "kinsvm.features.categories",
    "Certificate": "kinsvm.evaluation.certificate",
    "CertifiedClassifier": "kinsvm.evaluation.guarantee.fit",
    "ClassBound": "kinsvm.evaluation.certificate",
    "IndexedFeatures": "kinsvm.features.indexed",
    "LinearSVM": "kinsvm.linear.svm",
    "LinearSVMCV": "kinsvm.linear.svm",
    "MoleculeFeatures": "kinsvm.features.molecules",
    "MultiTaskSVM": "kinsvm.transfer.multitask",
    "RigorousSVM": "kinsvm.rigorous.svm",
    "TableFeatures": "kinsvm.features.table",
    "TextFeatures": "kinsvm.features.text",
}


def class_named(name: str) -> type | None:
    return getattr(import_module(_MODULES[name]), name) if name in _MODULES else None


def is_listed(cls: type) -> bool:
    return class_named(cls.__name__) is cls
