"""What every layer shares: errors, events, folders, languages and the sample clock."""
