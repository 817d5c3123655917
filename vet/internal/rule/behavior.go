package rule

func behaviorRules() []Rule { return nil }
