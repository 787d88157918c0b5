encryptionsalt: v1:itDodj611Qk=:v1:sjXZUrs01kHDtaPZ:sBs5t1RJgFGuLxupbU4/EdMI77pgiA==
config:
  testprovider:directory: objects
