"""A canonical SMARTS name for the surroundings of an atom.

RDKit's SMILES of a fragment depends on the rest of the molecule and on RDKit's version, so it
cannot name a feature that must agree between tasks and saved files. These names depend on the
fragment alone. `MoleculeFeatures` describes the notation.
"""

from collections.abc import Sequence
from itertools import permutations
from typing import Any

_BOND_SYMBOLS = {"SINGLE": "", "AROMATIC": "", "DOUBLE": "=", "TRIPLE": "#"}
_NO_BRACKETS = {"B", "C", "N", "O", "P", "S", "F", "Cl", "Br", "I", "c", "n", "o", "p", "s", "*"}

# For each atom, the symbol of the bond to each of its neighbours.
Graph = dict[int, dict[int, str]]


def name_substructure(molecule: Any, centre: int, radius: int) -> str:
    """The SMARTS of the bonds within `radius` (0, 1 or 2) of an atom, starting at that atom."""
    graph = _surroundings(molecule, centre, radius)
    labels = {atom: _label(molecule.GetAtomWithIdx(atom), len(graph[atom])) for atom in graph}

    def branch(atom: int) -> tuple[object, ...]:
        beyond = sorted((bond, labels[other]) for other, bond in graph[atom].items())
        return len(beyond), graph[centre][atom], labels[atom], beyond

    def write(near: Sequence[int]) -> str:
        def outer(atom: int) -> tuple[object, ...]:
            return labels[atom], [graph[atom].get(other, " ") for other in near]

        far = sorted(graph.keys() - {centre, *near}, key=outer)
        return _write(graph, labels, [centre, *near, *far])

    near = sorted(graph[centre], key=branch)
    has_ring = sum(map(len, graph.values())) >= 2 * len(graph)
    if has_ring and len(near) <= 6:  # branches that look alike may close different rings
        return min(map(write, permutations(near)), key=lambda name: (len(name), name))
    return write(near)


def _surroundings(molecule: Any, centre: int, radius: int) -> Graph:
    graph: Graph = {centre: {}}
    for _ in range(radius):
        for index in list(graph):
            atom = molecule.GetAtomWithIdx(index)
            for bond in atom.GetBonds():
                other = bond.GetOtherAtom(atom)
                kind = bond.GetBondType().name
                joins_rings = kind == "SINGLE" and atom.GetIsAromatic() and other.GetIsAromatic()
                symbol = "-" if joins_rings else _BOND_SYMBOLS.get(kind, "~")
                graph[index][other.GetIdx()] = symbol
                graph.setdefault(other.GetIdx(), {})[index] = symbol
    return graph


def _label(atom: Any, bonds_shown: int) -> str:
    aromatic, hydrogens, charge = atom.GetIsAromatic(), atom.GetTotalNumHs(), atom.GetFormalCharge()
    label: str = atom.GetSymbol().lower() if aromatic else atom.GetSymbol()
    if hydrogens:
        label += "H" if hydrogens == 1 else f"H{hydrogens}"
    if charge:
        label += f"{charge:+d}".removesuffix("1")
    degree = atom.GetDegree()
    if degree > max(bonds_shown, 1) and label not in ("c", "cH"):
        label += f";D{degree}"
    if atom.IsInRing() and not aromatic:
        label += ";R"
    return label if label in _NO_BRACKETS else f"[{label}]"


def _write(graph: Graph, labels: dict[int, str], order: list[int]) -> str:
    """Depth first from the first atom of `order`, taking neighbours in that order."""
    children: dict[int, list[int]] = {}
    marks = dict.fromkeys(graph, "")
    closures: list[set[int]] = []

    def explore(atom: int, parent: int) -> None:
        children[atom] = []
        for other in sorted(graph[atom].keys() - {parent}, key=order.index):
            if other not in children:
                children[atom].append(other)
                explore(other, atom)
            elif {atom, other} not in closures:
                closures.append({atom, other})
                number = str(len(closures)) if len(closures) < 10 else f"%{len(closures)}"
                marks[atom] += graph[atom][other] + number
                marks[other] += number

    def text(atom: int) -> str:
        branches = [graph[atom][child] + text(child) for child in children[atom]]
        sides = "".join(f"({branch})" for branch in branches[:-1])
        return labels[atom] + marks[atom] + sides + "".join(branches[-1:])

    explore(order[0], -1)
    return text(order[0])
