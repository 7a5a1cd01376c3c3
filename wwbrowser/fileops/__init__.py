"""Operations on the user's files."""
