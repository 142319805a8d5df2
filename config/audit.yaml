studies: {}
