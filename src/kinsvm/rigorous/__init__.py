"""Bi & Vapnik's norm-constrained SVM and feature selector."""
