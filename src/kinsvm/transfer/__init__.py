"""Estimators whose regulariser comes from related tasks."""
