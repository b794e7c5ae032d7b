"""A folder of Parquet files that never loses or doubles a row."""
