"""Labels before anyone has labelled: from a dictionary or a gazetteer, and what to label first."""
