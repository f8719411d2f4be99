"""IF-THEN rules learned by sequential covering."""
