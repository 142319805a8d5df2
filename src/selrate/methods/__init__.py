"""Selection methods: each turns a batch of data sets into selections."""
