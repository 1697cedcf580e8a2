"""What all estimators share, and the plain SVM."""
