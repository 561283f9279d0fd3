"""What the EM player and the mixture builder share in the browser."""
