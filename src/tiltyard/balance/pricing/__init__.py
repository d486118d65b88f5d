"""Point costs at which forces of equal points are as even as they can be."""
