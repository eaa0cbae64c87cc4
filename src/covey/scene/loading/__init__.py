"""What scenes and saves share: finding classes, migrating, and putting rows into a world."""
