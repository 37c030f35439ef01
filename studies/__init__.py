"""Studies: folders of manifests and the data that they name. A board's repository is one."""
