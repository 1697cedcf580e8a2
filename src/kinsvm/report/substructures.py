"""A substructure's name to a picture of it."""

import re
from typing import Any

from kinsvm.features.molecules import rdkit

_BRACKET_ATOM = re.compile(r"\[([^;\]]+)(?:;D(\d+))?(;R)?\]")
_ATOM = re.compile(r"\[[^\]]*\]|Cl|Br|[A-Za-z*]")
_CENTRE, _AROMATIC, _IN_RING = (0.62, 0.8, 0.95), (0.99, 0.9, 0.55), (0.85, 0.85, 0.85)
KEY = (
    "The central atom is blue, aromatic atoms are yellow and other ring atoms grey. A star stands "
    "for any further atom, joined by any bond."
)


def draw_substructure(name: str) -> str:
    """An SVG document. The name is SMILES once its marks of degree and ring are taken off."""
    chem, drawing = rdkit(), rdkit("Chem.Draw.rdMolDraw2D")
    molecule = chem.RWMol(chem.MolFromSmiles(_BRACKET_ATOM.sub(r"[\1]", name), sanitize=False))
    colours = {}
    for index, label in enumerate(_ATOM.findall(name)):
        atom = molecule.GetAtomWithIdx(index)
        if atom.GetIsAromatic() or ";R" in label:
            colours[index] = _AROMATIC if atom.GetIsAromatic() else _IN_RING
        _add_unshown_bonds(molecule, atom, label)
    colours[0] = _CENTRE
    molecule.UpdatePropertyCache(strict=False)
    chem.FastFindRings(molecule)
    rdkit("Chem.rdDepictor").Compute2DCoords(molecule)

    canvas = drawing.MolDraw2DSVG(170, 130)
    options = canvas.drawOptions()
    options.prepareMolsBeforeDrawing, options.includeRadicals = False, False
    options.explicitMethyl, options.fixedBondLength = True, 28
    canvas.DrawMolecule(
        molecule, highlightAtoms=list(colours), highlightAtomColors=colours, highlightBonds=[]
    )
    canvas.FinishDrawing()
    return str(canvas.GetDrawingText()).replace("iso-8859-1", "utf-8")


def _add_unshown_bonds(molecule: Any, atom: Any, label: str) -> None:
    chem = rdkit()
    stated = re.search(r";D(\d+)", label)
    valence = chem.GetPeriodicTable().GetDefaultValence(atom.GetAtomicNum())
    may_stand_alone = atom.GetFormalCharge() or atom.GetNumExplicitHs() >= valence
    least = 0 if may_stand_alone else 1
    degree = int(stated[1]) if stated else {"c": 3, "[cH]": 2}.get(label, least)
    atom.SetNoImplicit(True)
    for _ in range(degree - atom.GetDegree()):
        star = molecule.AddAtom(chem.Atom(0))
        molecule.AddBond(atom.GetIdx(), star, chem.BondType.UNSPECIFIED)
