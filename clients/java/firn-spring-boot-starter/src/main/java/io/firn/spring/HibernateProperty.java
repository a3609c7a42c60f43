package io.firn.spring;

import io.firn.Firn;
import io.firn.hibernate.FirnIdGenerator;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;

/** Gives every entity manager factory the generator, the application's own factories too. */
final class HibernateProperty implements BeanPostProcessor {
  private final ConfigurableListableBeanFactory beans;

  HibernateProperty(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (bean instanceof AbstractEntityManagerFactoryBean factory
        && !factory.getJpaPropertyMap().containsKey(FirnIdGenerator.PROPERTY)) {
      NamedBeanHolder<Firn> firn = beans.resolveNamedBean(Firn.class);
      factory.getJpaPropertyMap().put(FirnIdGenerator.PROPERTY, firn.getBeanInstance());
      // So that a bean which saves an entity while it is destroyed still gets an id.
      beans.registerDependentBean(firn.getBeanName(), name);
    }
    return bean;
  }
}
