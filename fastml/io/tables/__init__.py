"""Reading tables from delimited text, ARFF and Parquet."""
