name      = "shop"
api_token = "hush-token-of-the-estate"
