"""Systems: their recipes, their parameters, and the pretrained networks that they hold."""
