"""What a study is: its scenarios, laws, families and criteria, validated."""
