"""Art: images, sprite definitions, file readers and the packer."""
