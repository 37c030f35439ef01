"""Built-in classifiers, recipes for outside tools, and the runner."""
