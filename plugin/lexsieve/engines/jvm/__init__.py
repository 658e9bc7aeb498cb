"""What the engines that run on Java share."""
