"""SMILES to the presence of circular substructures (unfolded Morgan fingerprints, radius 2)."""

import sys
from collections.abc import Collection
from functools import cache, lru_cache
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinsvm.common.arrays import Ints, Matrix
from kinsvm.common.errors import import_extra, warn
from kinsvm.features.substructures import name_substructure
from kinsvm.features.tokens import TokenFeatures, as_strings

# Both caches are bounded, so that streaming a large file takes constant memory.
_MOLECULES_KEPT = 2**16
_NAMES_KEPT = 2**17
_names: dict[tuple[int, ...], str] = {}


class MoleculeFeatures(TokenFeatures):
    """Presence of circular substructures in molecules given as SMILES, in rows of unit norm.

    The substructures are those of a Morgan fingerprint of radius 2 (ECFP4), with aromatic atoms
    told from others and without folding, so each has a column of its own. Stereochemistry and
    isotopes are ignored. A SMILES that does not parse gives an empty row and a warning.
    Needs RDKit (the extra `chem`).

    A column's name is a SMARTS pattern that starts at the central atom and does not depend on how
    the molecule was written. `C([NH;D2])(c)=O` is the carbon of a secondary aromatic amide:
    `;D2` gives the number of heavy neighbours of an atom whose bonds are not all shown, and `;R`
    marks an atom of a ring that is not aromatic.
    """

    _noun = "molecule"

    def _tokenize(self, string: str) -> Collection[str]:
        return _substructures(string)

    def _unit_rows(self, presence: Matrix) -> Matrix:
        if len(empty := np.flatnonzero(np.diff(presence.indptr) == 0)):
            rows = ", ".join(map(str, empty[:5])) + (", ..." if len(empty) > 5 else "")
            warn(
                f"{len(empty)} of {presence.shape[0]} SMILES are missing or do not parse, and get "
                f"no features (counting from 0: row {rows})."
            )
        return super()._unit_rows(presence)


def unparsed_rows(smiles: Any) -> Ints:
    """The positions of the SMILES that are missing or do not parse."""
    return np.flatnonzero([not _substructures(one) for one in as_strings(smiles, "molecule")])


def scaffolds(smiles: Any) -> NDArray[np.str_]:
    """Each molecule's Bemis-Murcko scaffold, as canonical SMILES; empty if it has no ring."""
    return np.array([_scaffold(one) for one in as_strings(smiles, "molecule")], dtype=str)


@cache
def rdkit(module: str = "Chem") -> ModuleType:
    """A module of RDKit, or an error that says how to install it."""
    return import_extra(f"rdkit.{module}", extra="chem", purpose="Reading molecules")


def _parse(smiles: str) -> Any:
    """The molecule without hydrogen atoms, or None."""
    with rdkit("rdBase").BlockLogs():
        molecule = rdkit().MolFromSmiles(smiles.strip()) if smiles.isascii() else None
        if molecule is not None and molecule.GetNumAtoms() > molecule.GetNumHeavyAtoms():
            molecule = rdkit().RemoveAllHs(molecule)
    return molecule


def _scaffold(smiles: str) -> str:
    if (molecule := _parse(smiles)) is None:
        return ""
    return str(rdkit("Chem.Scaffolds.MurckoScaffold").MurckoScaffoldSmiles(mol=molecule))


@lru_cache(maxsize=_MOLECULES_KEPT)
def _substructures(smiles: str) -> tuple[str, ...]:
    """Naming is slow and hashing is quick, so each hash is named once."""
    if (molecule := _parse(smiles)) is None:
        return ()
    if len(_names) > _NAMES_KEPT:
        _names.clear()
    # A hash does not show whether a ring of three or four atoms closes within its radius.
    in_small_ring = _matching_atoms(molecule, "[r3,r4]")
    found = set()
    for atom, hashes in enumerate(_morgan_hashes(molecule)):
        for radius in range(len(hashes)):
            key = hashes[: radius + 1]  # the inner hashes too, since 32 bits alone do collide
            if radius == 2 and atom in in_small_ring:
                name = sys.intern(name_substructure(molecule, atom, radius))
            elif (name := _names.get(key, "")) == "":
                name = _names[key] = name_substructure(molecule, atom, radius)
            found.add(name)
    return tuple(found)


def _morgan_hashes(molecule: Any) -> tuple[tuple[int, ...], ...]:
    """For each atom, the hash at each radius that adds a new set of bonds."""
    invariants = rdkit("Chem.rdMolDescriptors").GetConnectivityInvariants(molecule)
    for atom in _matching_atoms(molecule, "a"):
        invariants[atom] ^= 0x5BD1E995
    output = rdkit("Chem.rdFingerprintGenerator").AdditionalOutput()
    output.AllocateAtomToBits()
    _generator().GetSparseCountFingerprint(
        molecule, customAtomInvariants=invariants, additionalOutput=output
    )
    return tuple(output.GetAtomToBits() or ())


def _matching_atoms(molecule: Any, smarts: str) -> set[int]:
    matches = molecule.GetSubstructMatches(_pattern(smarts), maxMatches=molecule.GetNumAtoms())
    return {atom for (atom,) in matches}


@cache
def _pattern(smarts: str) -> Any:
    return rdkit().MolFromSmarts(smarts)


@cache
def _generator() -> Any:
    return rdkit("Chem.rdFingerprintGenerator").GetMorganGenerator(radius=2)
