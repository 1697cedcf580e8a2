import sys

import numpy as np
import pytest

from kinsvm import InputWarning, MoleculeFeatures
from kinsvm.common.errors import MissingExtraError
from kinsvm.features import molecules

Chem = pytest.importorskip("rdkit.Chem")

SMILES = [
    "CC(=O)Nc1ccc(O)cc1",
    "CN1CCC[C@H]1c1cccnc1",
    "O=C(O)c1cn(C2CC2)c2cc(N3CCNCC3)c(F)cc2c1=O",
    "CC1(C)SC2C(NC(=O)Cc3ccccc3)C(=O)N2C1C(=O)[O-].[Na+]",
    "C1CC12CC2",
    "C1CC2(C1)CNC2",
    "C12C3C4C1C5C2C3C45",
    "C1C2CC1C2",
    "C1CCCC1",
    "N#Cc1ccc(-c2ccccc2[N+](=O)[O-])cc1S(F)(F)(F)(F)F",
]


def names(smiles):
    molecules._names.clear()
    molecules._substructures.cache_clear()
    return set(MoleculeFeatures().fit([smiles]).get_feature_names_out())


@pytest.mark.parametrize("smiles", SMILES)
def test_names_are_smarts_that_match_however_the_molecule_is_written(smiles):
    molecule = Chem.MolFromSmiles(smiles)
    expected = names(smiles)
    assert all(molecule.HasSubstructMatch(Chem.MolFromSmarts(name)) for name in expected)
    spellings = [
        *Chem.MolToRandomSmilesVect(molecule, 8, randomSeed=1),
        Chem.MolToSmiles(molecule, kekuleSmiles=True),
        Chem.MolToSmiles(Chem.AddHs(molecule)),
    ]
    assert all(names(spelling) == expected for spelling in spellings)


def test_names_do_not_depend_on_the_molecules_seen_before():
    alone = [names(smiles) for smiles in SMILES]
    molecules._substructures.cache_clear()
    features = MoleculeFeatures().fit(SMILES)
    X, columns = features.transform(SMILES), features.get_feature_names_out()
    assert [set(columns[X[[row]].indices]) for row in range(len(SMILES))] == alone


def test_similarities_are_those_of_rdkits_morgan_fingerprint():
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    aliphatic = ["CCO", "CCCCO", "CC(=O)OCC", "C1CCCCC1O", "CC(C)CC(N)C(=O)O", "C=CCC#N"]
    fingerprint = GetMorganGenerator(radius=2).GetSparseCountFingerprint
    bits = [set(fingerprint(Chem.MolFromSmiles(one)).GetNonzeroElements()) for one in aliphatic]
    cosines = [[len(a & b) / np.sqrt(len(a) * len(b)) for b in bits] for a in bits]
    X = MoleculeFeatures().fit_transform(aliphatic)
    np.testing.assert_allclose((X @ X.T).toarray(), cosines)


def test_the_documented_name_of_an_amide():
    assert "C([NH;D2])(c)=O" in names("CNC(=O)c1ccccc1")


def test_a_bad_smiles_gives_an_empty_row_and_names_it(capfd):
    smiles = ["CCO", "C1CC", None, "c1ccccc1", "Cé"]
    with pytest.warns(InputWarning, match="3 of 5 SMILES.*row 1, 2, 4"):
        X = MoleculeFeatures().fit_transform(smiles)
    np.testing.assert_allclose((X * X).sum(axis=1), [1, 0, 0, 1, 0])
    assert list(molecules.unparsed_rows(smiles)) == [1, 2, 4]
    assert capfd.readouterr().err == ""


def test_scaffolds_drop_side_chains():
    found = molecules.scaffolds(["Cc1ccccc1", "OC1=CC=CC=C1", "CCO", "C1CC", "CC1CCNCC1"])
    assert list(found) == ["c1ccccc1", "c1ccccc1", "", "", "C1CCNCC1"]


def test_without_rdkit_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit.rdBase", None)
    molecules.rdkit.cache_clear()
    with pytest.raises(MissingExtraError, match=r"pip install.*chem"):
        MoleculeFeatures().fit(["CCCCCCCCCN"])
